"""From a folder of hand-ins and the markers' files to grades and feedback."""
