"""Still figures in matplotlib, with the colours and the words of the clips."""
