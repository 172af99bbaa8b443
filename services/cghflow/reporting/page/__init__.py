"""The HTML pages: one offline file each, drawn in the browser from embedded data."""
