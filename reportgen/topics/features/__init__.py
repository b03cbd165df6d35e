"""How each input moves the prediction."""
