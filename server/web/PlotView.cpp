#include "server/web/PlotView.h"

#include "support/text/Regressions.h"

#include <algorithm>
#include <fmt/format.h>

namespace passblame::web {

/// The plot has these coordinates in its template too.
static constexpr double Width = 1000, Height = 200;

Value plotView(const v1::MetricGap &Gap) {
  const auto &Course = Gap.course();
  if (Course.size() < 2)
    return {};
  bool CountsInstructions =
      Gap.metric() == v1::METRIC_SIZE || Gap.metric() == v1::METRIC_TEST;
  const v1::Unit Unit = CountsInstructions ? v1::UNIT_INSTRUCTIONS : Gap.unit();
  double Top = Unit == v1::UNIT_SECONDS ? 0.001 : 1;
  for (const v1::MetricGap::Point &Each : Course)
    Top = std::max({Top, Each.a(), Each.b()});

  // Each pass gets a column, in which the lines have their values after it.
  const double Column = Width / Course.size();
  std::string OfA, OfB;
  Value Columns;
  for (double Left = 0; const v1::MetricGap::Point &Each : Course) {
    for (auto [Line, Figure] : {std::pair{&OfA, Each.a()}, {&OfB, Each.b()}})
      *Line += fmt::format("{0:.1f},{2:.1f} {1:.1f},{2:.1f} ", Left,
                           Left + Column, Height * (1 - Figure / Top));
    Columns.append(object(
        {{"x", fmt::format("{:.1f}", Left)},
         {"width", fmt::format("{:.1f}", Column)},
         {"guilty", Each.is_guilty()},
         {"title", fmt::format("{}: {} in A, {} in B",
                               Each.pass().empty() ? "At the start"
                                                   : "After " + Each.pass(),
                               describeFigure(Unit, Each.a()),
                               describeFigure(Unit, Each.b()))}}));
    Left += Column;
  }
  Value Plot;
  Plot.append(object(
      {{"line-a", OfA},
       {"line-b", OfB},
       {"columns", Columns},
       {"top", describeFigure(Unit, Top)},
       {"name-a", Gap.name_of_a()},
       {"name-b", Gap.name_of_b()},
       {"has-guilty",
        std::ranges::any_of(Course, &v1::MetricGap::Point::is_guilty)}}));
  return Plot;
}

} // namespace passblame::web
