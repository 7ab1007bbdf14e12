#include "analysis/selection.h"

#include "query/frames.h"

namespace opscope {

Selection Selection::ofRow(const Report& report, RowId row)
{
    Selection selection{report.name(row), std::make_shared<const std::vector<OpId>>(report.opsBelow(row))};
    for (const OpId op : *selection.ops) {
        if (!selection.lead || report.timeOf(op) > report.timeOf(selection.lead))
            selection.lead = op;
    }
    selection.frame = report.node(row).frame;
    if (!selection.frame && selection.lead)
        selection.frame = ownFrame(report.profile(), report.profile().codeStack(selection.lead));
    selection.view = report.view;
    selection.row = report.identity(row);
    return selection;
}

Selection Selection::ofOp(const Profile& profile, OpId op)
{
    return {profile.name(op),
            std::make_shared<const std::vector<OpId>>(1, op),
            op,
            {},
            ownFrame(profile, profile.codeStack(op))};
}

Selection Selection::ofRun(const Profile& profile, RunId run)
{
    Selection selection = profile.runs.op[run] ? ofOp(profile, profile.runs.op[run]) : Selection();
    selection.title = profile.name(run);
    selection.run = run;
    return selection;
}

Selection Selection::ofCounter(const Profile& profile, CounterId counter, Ticks time)
{
    return {.title = std::string(profile.strings[profile.counters[counter].name]), .counter = counter, .time = time};
}

std::set<std::string_view> Selection::devices(const Profile& profile) const
{
    std::set<ListId> lists;
    for (const OpId op : ops ? std::span(*ops) : std::span<const OpId>())
        lists.insert(profile.ops[op].devices);
    std::set<std::string_view> names;
    for (const ListId list : lists) {
        for (const StringId device : profile.list(list))
            names.insert(profile.strings[device]);
    }
    const std::string_view own = run ? profile.strings[profile.deviceOf(run).name] : "";
    return names.contains(own) || (names.empty() && !own.empty()) ? std::set{own} : names;
}

RowId Selection::rowIn(const Report& report) const
{
    const RowId innermost = lead ? report.rowOf(lead) : RowId();
    if (view != report.view) {
        const bool wantsType =
            innermost && report.view == View::Op && report.rows[innermost].depth > 1 && ops->size() > 1;
        return wantsType ? report.rows[innermost].parent : innermost;
    }
    constexpr int kMostLevels = 1000;
    RowId at = innermost;
    for (int level = 0; at && level < kMostLevels; at = report.rows[at].parent, ++level) {
        if (report.identity(at) == row)
            return at;
    }
    return {};
}

} // namespace opscope
