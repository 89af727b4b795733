"""Knowledge: the owner's own pages and catalogues."""
