"""From stored cells to the numbers, dates, levels and labels that the model was trained on."""
