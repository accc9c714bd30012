"""What a backtest shows: its verdict, its figure and its report."""
