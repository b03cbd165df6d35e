"""For whom the model works less well."""
