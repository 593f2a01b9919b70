"""Options that shape the analysis."""

from pydantic import Field

from dewdrop.options.base import Options


class AnalysisOptions(Options):
    remove_duplicates: bool = Field(False, description="Leave out pages that are nearly the same as another.")
    friendly_urls: bool = Field(True, description="Give each record an address made of its names and keywords.")
    friendly_titles: bool = Field(True, description="Add each record's main names and keywords to its title.")
    synonyms: bool = Field(True, description="Add synonyms of each record's keywords.")
