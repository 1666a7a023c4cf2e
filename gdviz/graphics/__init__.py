"""What panels draw with: marks, text, axes, projection and colours."""
