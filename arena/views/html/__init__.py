"""The HTML renderer, with the templates, styles and scripts of the report and of `arena serve`."""
