#include "query/rows/flame.h"

#include <algorithm>

namespace opscope {
namespace {

/// Says whether most of the row's time is spent on gradients. A large row is judged by an even sample of its ops.
bool isMostlyGradient(const Report& report, RowId row)
{
    constexpr std::size_t kMostSampled = 512;
    if (report.view->hasFrames || row == Report::root())
        return report.node(row).gradient;
    const auto ops = report.tree->membersBelow(report.rows[row].node);
    Wide balance = 0;
    for (std::size_t i = 0; i < ops.size(); i += 1 + ops.size() / kMostSampled)
        balance += report.profile().ops[ops[i]].gradient ? report.timeOf(ops[i]) : -report.timeOf(ops[i]);
    return balance > 0;
}

} // namespace

std::vector<FlameBox> layOutFlame(const Report& report, RowId zoomed, double narrowest)
{
    constexpr std::size_t kMostBoxes = 50'000;
    std::vector<FlameBox> boxes;
    for (RowId row = zoomed; row; row = report.rows[row].parent)
        boxes.push_back({row});
    std::reverse(boxes.begin(), boxes.end());
    const auto whole = report.size(zoomed);
    for (std::size_t i = boxes.size() - 1; i < boxes.size() && boxes.size() < kMostBoxes && whole > 0; ++i) {
        double left = boxes[i].left;
        for (const RowId child : report.children(boxes[i].row)) {
            const double width = report.size(child) / whole;
            if (width >= narrowest)
                boxes.push_back({child, left, width});
            left += width;
        }
    }
    for (FlameBox& box : boxes)
        box.gradient = isMostlyGradient(report, box.row);
    return boxes;
}

} // namespace opscope
