#include "query/figures.h"

#include "base/units.h"

#include <algorithm>

namespace opscope {

const FigureInfo* figureWithKey(std::string_view key)
{
    const auto* found =
        std::find_if(kFigures.begin(), kFigures.end(), [&](const FigureInfo& f) { return f.key == key; });
    return found == kFigures.end() ? nullptr : found;
}

std::string formatted(Figure figure, double value)
{
    const Unit unit = infoOf(figure).unit;
    return unit == Unit::Micros ? units::time(value) : unit == Unit::Bytes ? units::bytes(value) : units::count(value);
}

} // namespace opscope
