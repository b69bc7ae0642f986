"""What all figures share: how their panels are laid out, how their axes are marked, and how they are saved."""
