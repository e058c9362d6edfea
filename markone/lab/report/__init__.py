"""Reports: a page to cite and print, its plots, and the tables of all claims."""
