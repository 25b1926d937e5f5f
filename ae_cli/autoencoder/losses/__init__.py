"""What a reconstruction costs: residuals, errors, the loss and the usual means."""
