from setuptools import setup

# scrapyd-deploy builds its egg through this file; the project is declared in pyproject.toml.
setup()
