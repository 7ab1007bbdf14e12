#include "diagnosis/rankings.h"

#include "base/parallel.h"
#include "base/regex_list.h"
#include "compare/comparison.h"
#include "measures/kernels.h"

#include <cmath>

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

namespace opscope {
namespace {

/// Returns a link to the row. The link keeps the way in which the report arranges Python frames.
Link linkTo(const Report& report, RowId row)
{
    const Regexes name{regexFor(report.name(row))};
    if (report.view->isList())
        return linkToRows(*report.view, name);
    return {report.view, [name, isBottomUp = report.options.bottomUp](Options& options) {
                options.startNames = name;
                if (isBottomUp)
                    options.foldLibrary = options.bottomUp = true;
            }};
}

std::string briefLabelOf(const Report& report, RowId row)
{
    const FrameId frame = report.node(row).frame;
    if (!frame || !report.profile().frames[frame].file)
        return report.shortName(row);
    const std::string_view function = report.profile().strings[report.profile().frames[frame].function];
    return fmt::format("{}{}{}{}", placeOf(report.profile(), frame), function.starts_with('<') ? "" : " ",
                       function.starts_with('<') ? "" : function, report.node(row).gradient ? ", backward" : "");
}

std::vector<Ranked> topRows(const Report& report)
{
    const double whole = report.size(Report::root());
    const auto shareOf = [&](RowId row) { return whole > 0 ? report.size(row) / whole : 0; };

    // A lone scope at the top says nothing, so look inside it.
    std::vector<RowId> rows = report.children(Report::root());
    while (report.view->hasScopes && !rows.empty() && shareOf(rows[0]) > 0.99 && !report.children(rows[0]).empty())
        rows = report.children(rows[0]);

    std::vector<Ranked> list;
    for (const RowId row : rows) {
        if (list.size() < kRankedCount && (!report.view->hasFrames || report.node(row).frame))
            list.push_back(
                {report.name(row), report.size(row), shareOf(row), linkTo(report, row), briefLabelOf(report, row)});
    }
    keepLargest(list);
    return list;
}

} // namespace

void keepLargest(std::vector<Ranked>& list)
{
    std::erase_if(list, [](const Ranked& entry) { return entry.micros == 0; });
    std::ranges::stable_sort(list, std::greater(), [](const Ranked& entry) { return std::abs(entry.micros); });
    list.resize(std::min(list.size(), kRankedCount));
}

TopLists topListsOf(const IndexPtr& index, const Options& options, const Progress& progress)
{
    const auto ask = [&](const View* view, const Options& asked) {
        return topRows(answer({index, nullptr, view, asked}, progress));
    };
    Options lines = options;
    lines.maxDepth = 2;
    lines.foldLibrary = lines.bottomUp = true;
    auto scopes = inBackground([&] { return ask(&kScopeView, options); });
    auto topLines = inBackground([&] { return ask(&kCodeView, lines); });
    return {ask(&kOpView, options), scopes.get(), topLines.get()};
}

TopLists wallChangesOf(Question question, const Progress& progress)
{
    question.options.orderBy = kWallChangeKey;
    question.options.select.emplace(kWallKey);
    const auto ask = [&](const View* view) {
        question.view = view;
        const Report comparison = answer(question, progress);
        const double whole = comparison.wallChangeOf(ViewTree::root());
        std::vector<Ranked> list;
        if (std::isnan(whole))
            return list;
        for (const RowId row : concentratedChanges(comparison)) {
            const double micros = comparison.wallChangeOf(comparison.rows[row].node);
            const Link link = linkTo(comparison, row).with([](Options& options) { options.orderBy = kWallChangeKey; });
            list.push_back(
                {comparison.name(row), micros, whole == 0 ? 0 : micros / whole, link, briefLabelOf(comparison, row)});
        }
        keepLargest(list);
        return list;
    };

    question.options.maxDepth = Options::kAnyDepth;
    TopLists lists{ask(&kOpView), ask(&kScopeView)};
    if (!kCodeView.emptyStateFor(question.index->profile())) {
        question.options.maxDepth = 2;
        question.options.foldLibrary = question.options.bottomUp = true;
        lists.lines = ask(&kCodeView);
    }
    return lists;
}

std::vector<Ranked> changedRows(const Report& comparison)
{
    const double whole = std::abs(comparison.change(Report::root()).micros);
    std::vector<Ranked> list;
    for (const RowId row : concentratedChanges(comparison)) {
        const double micros = comparison.change(row).micros;
        list.push_back(
            {comparison.name(row), micros, whole == 0 ? 0 : std::abs(micros) / whole, linkTo(comparison, row)});
    }
    keepLargest(list);
    return list;
}

std::vector<Ranked> kernelClassesOf(const Profile& profile, const Period& period)
{
    // Many kernels share what their class goes by, so they are added up first and one of them is asked.
    struct Alike {
        SliceId example;
        double ticks = 0;
    };
    const Slices& slices = profile.slices;
    absl::flat_hash_map<std::tuple<StringId, StringId, WorkKind>, Alike> groups;
    for (const SliceId slice : slices.any(SliceKind::Accelerator) ? slices.ids() : IdRange<SliceId>()) {
        const std::optional<Ticks> ticks =
            slices.kind[slice] == SliceKind::Accelerator ? period.timeOf(slice) : std::nullopt;
        if (!ticks)
            continue;
        const Op& op = profile.ops[slices.op[slice]];
        Alike& group = groups[{profile.kernelNameOf(slice), op.type, slices.work[slice]}];
        group = {slice, group.ticks + static_cast<double>(*ticks) / static_cast<double>(period.divisorOf(op))};
    }

    std::vector<Alike> inOrder;
    inOrder.reserve(groups.size());
    for (const auto& [key, group] : groups)
        inOrder.push_back(group);
    std::ranges::sort(inOrder, std::less(), &Alike::example);
    std::map<std::string_view, double> ticksOfClass;
    double allTicks = 0;
    for (const Alike& group : inOrder) {
        ticksOfClass[kernelClassOf(profile, group.example)] += group.ticks;
        allTicks += group.ticks;
    }
    std::vector<Ranked> classes;
    for (const auto& [name, ticks] : ticksOfClass) {
        if (ticks > 0)
            classes.push_back({std::string(name), ticks / static_cast<double>(period.scale().divisor(Figure::Time)),
                               ticks / allTicks, linkToRows(kKernelsView, {regexFor(name)})});
    }
    std::ranges::stable_sort(classes, std::greater(), &Ranked::micros);
    return classes;
}

} // namespace opscope
