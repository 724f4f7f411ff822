"""Result records as Plotly figures."""
