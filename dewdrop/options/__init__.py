"""Every option, declared once for the command line, spider arguments, profiles, web forms and the reference."""
