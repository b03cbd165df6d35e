"""What the model does when its inputs change: by the author's scenarios, and by small noise."""
