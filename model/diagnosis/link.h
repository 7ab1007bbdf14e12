#pragma once

#include "query/view.h"

#include <functional>

namespace opscope {

/// The view and the options that show the evidence for a statement. The window follows a link, and the terminal prints
/// it as a command.
struct Link {
    const View* view = &kOpView;
    /// It sets the options that matter, and leaves the others as they are.
    std::function<void(Options&)> setOptions = [](Options&) {};

    /// Returns the link with further options set.
    Link with(std::function<void(Options&)> setMore) const;
};

/// These two link to a view that is sorted by `key`, and to one that shows only the rows that match.
Link linkToOrder(const View& view, std::string_view key);
Link linkToRows(const View& view, Regexes names);

/// Links to a view that compares one rank with another, by wall time.
Link linkToRanks(const View& view, const Profile& profile, RankId rank, RankId baseline);

/// Returns the words that follow the link on the command line.
std::string commandOf(const Link& link);

} // namespace opscope
