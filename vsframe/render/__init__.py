"""Results as text, JSON, pictures and pages. Nothing is computed here."""
