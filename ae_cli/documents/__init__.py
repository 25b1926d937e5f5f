"""Keys, worksheets and markers' sheets, each as one document that the formats only write out."""
