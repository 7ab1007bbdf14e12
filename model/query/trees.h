#pragma once

#include "query/name_order.h"
#include "query/view_tree.h"

/// Builds the tree of each view. Every op is a member of one node, except where `CodeStyle` leaves some out.
namespace opscope {

struct CodeStyle {
    bool sourceText = true;
    /// Leave out the ops that tfprof cannot place, as it does.
    bool dropsUnplaced = false;
    bool foldLibrary = false;
    bool bottomUp = false;

    auto operator<=>(const CodeStyle&) const = default;
};

ViewTree buildCodeTree(const Profile& profile, const NameOrder& order, const CodeStyle& style);
ViewTree buildScopeTree(const Profile& profile, const NameOrder& order);
ViewTree buildGraphTree(const Profile& profile, const NameOrder& order);
ViewTree buildTypeTree(const Profile& profile);

} // namespace opscope
