// A backtest's comparison: views.push({ id, title, draw }) with recordsOf("backtest").
