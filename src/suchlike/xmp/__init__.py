"""XMP, the metadata that photo managers share: documents, keywords, and what a photo embeds."""
