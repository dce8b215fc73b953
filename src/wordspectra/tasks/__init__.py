"""Named entities and sentiment with frozen or fine-tuned vectors. Only this package needs torch."""
