#include "query/view.h"

#include "profile/profile.h"

#include <algorithm>

namespace opscope {

// This list is the registry of views. Each line names the constant, in the view's own file, that describes it.
// clang-format off
#define OPSCOPE_FOR_EACH_VIEW(DO) \
    DO(kCodeView)                 \
    DO(kOpView)                   \
    DO(kScopeView)                \
    DO(kGraphView)                \
    DO(kKernelsView)              \
    DO(kMemoryView)               \
    DO(kCollectivesView)          \
    DO(kRanksView)
// clang-format on

#define OPSCOPE_DECLARE(view) extern const View view;
#define OPSCOPE_ADDRESS(view) &(view),

OPSCOPE_FOR_EACH_VIEW(OPSCOPE_DECLARE) // NOLINT(readability-redundant-declaration): the header names some of them

std::span<const View* const> views()
{
    static constexpr std::array kViews{OPSCOPE_FOR_EACH_VIEW(OPSCOPE_ADDRESS)};
    return kViews;
}

const Measure* View::ownMeasure(std::string_view key) const
{
    const auto found = std::ranges::find(ownMeasures, key, &Measure::key);
    return found == ownMeasures.end() ? nullptr : &*found;
}

const View* viewNamed(std::string_view name)
{
    for (const View* view : views()) {
        if (view->name == name)
            return view;
    }
    return nullptr;
}

std::vector<std::string_view> viewNames()
{
    std::vector<std::string_view> names;
    for (const View* view : views())
        names.push_back(view->name);
    return names;
}

bool canFill(const Profile& profile, const View* view)
{
    if (profile.isReduced() && !view->readsDigests)
        return false;
    return view->emptyStateFor == nullptr || !view->emptyStateFor(profile);
}

Options defaultsOf(const View* view)
{
    Options defaults;
    if (view != nullptr && view->setDefaults != nullptr)
        view->setDefaults(defaults);
    return defaults;
}

std::string tellingOrderOf(const View* view, const Profile& profile, bool compares)
{
    if (!view->measuresTime())
        return defaultsOf(view).orderBy;
    // Kernels go by their own time, since most of them have no wall time in a step that the host bounds.
    if (profile.mean == Mean::PerStep && !profile.isReduced() && view->rows == View::Rows::Ops)
        return std::string(compares ? kWallChangeKey : kWallKey);
    return compares ? "delta" : "micros";
}

const View* whatIfViewOf(const View* view, const Options& options)
{
    return view->whatIfView != nullptr ? view->whatIfView(options) : view;
}

} // namespace opscope
