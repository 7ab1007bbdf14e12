#pragma once

#include "profile/ids.h"
#include "query/view.h"

#include <functional>

namespace opscope {

/// A link names the view and the options that show the evidence for a statement. The terminal prints it as a command
/// that filters, and the window selects the rows which that filter would leave.
struct Link {
    const View* view = &kOpView;
    /// Sets the options that matter to the link, and leaves the others as they are.
    std::function<void(Options&)> setOptions = [](Options&) {};

    /// A finding's link has its title, its sentence of evidence, its line, and the slices that putting it right would
    /// change, sorted by id. The line may be none, and the slices null.
    std::string subject;
    std::string statement;
    FrameId frame;
    std::shared_ptr<const std::vector<SliceId>> slices;

    /// Returns the link with further options set.
    Link with(std::function<void(Options&)> setMore) const;
};

/// Returns a link to `view`, sorted by `key`.
Link linkToOrder(const View& view, std::string_view key);
/// Returns a link to `view` that shows only the rows that match `names`.
Link linkToRows(const View& view, Regexes names);

/// Returns a link to `view` that compares `rank` with `baseline`, sorted by the change in wall time.
Link linkToRanks(const View& view, const Profile& profile, RankId rank, RankId baseline);

/// Returns the command line that shows what the link leads to.
std::string commandOf(const Link& link);

} // namespace opscope
