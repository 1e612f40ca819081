"""Charts of an accelerated program's frames are the same to the pixel."""

import numpy as np
from work import compare


def new_figure():
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    return FigureCanvasAgg(Figure((9, 3), dpi=60)).figure


def pixels(figure):
    figure.canvas.draw()
    drawn = np.array(figure.canvas.buffer_rgba())
    assert len(np.unique(drawn.view(np.uint32))) > 100
    return drawn


def test_matplotlib():
    def work(frame):
        lines, bars, cells = (figure := new_figure()).subplots(1, 3)
        frame.pivot_table("amount", "day", "region").rolling(7).mean().plot(ax=lines)
        counts, _, _ = bars.hist(frame["amount"], bins=30)
        cells.hexbin("amount", "rank", data=frame, gridsize=12)
        return counts, pixels(figure)

    compare(work, "DataFrame.pivot_table", "Rolling.mean")


def test_seaborn():
    import seaborn as sns

    def work(frame):
        bars, boxes, heat = (figure := new_figure()).subplots(1, 3)
        sns.barplot(frame, x="items", y="amount", hue="region", errorbar="sd", ax=bars)
        sns.boxplot(frame, x="region", y="amount", showfliers=False, ax=boxes)
        sns.heatmap(frame[["amount", "usual", "rank"]].corr(), ax=heat)
        return [bar.get_height() for bar in bars.patches], pixels(figure)

    compare(work, "DataFrameGroupBy.apply", "DataFrame.corr")


def test_plotly():
    import plotly.express as px

    def work(frame):
        charts = [
            px.histogram(frame, x="amount", color="region"),
            px.sunburst(frame, path=["region", "shop"], values="amount"),
        ]
        assert [len(chart.data) for chart in charts] == [3, 1]
        return [chart.to_json() for chart in charts]

    compare(work, "DataFrame.sort_values")
