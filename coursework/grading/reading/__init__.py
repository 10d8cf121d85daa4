"""What a notebook says: its answers, rendered as Jupyter renders them."""
