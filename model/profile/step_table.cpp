#include "profile/step_table.h"

#include <algorithm>

namespace opscope {

StepId StepTable::find(std::int64_t number) const
{
    const auto found = std::ranges::lower_bound(*this, number, {}, &Step::number);
    return found != end() && found->number == number ? StepId(static_cast<std::size_t>(found - begin())) : StepId();
}

const RankStep* StepTable::of(RankId rank, StepId step) const
{
    const std::vector<RankStep>& steps = byRank[rank];
    const auto found = std::ranges::lower_bound(steps, step, std::less(), &RankStep::step);
    return found != steps.end() && found->step == step ? &*found : nullptr;
}

std::size_t StepTable::countOf(bool (*test)(const Step&)) const
{
    std::ptrdiff_t most = 0;
    for (const std::vector<RankStep>& steps : byRank)
        most =
            std::max(most, std::ranges::count_if(steps, [&](const RankStep& its) { return test((*this)[its.step]); }));
    // A lone rank has recorded every step, including those in which it has no slice.
    return static_cast<std::size_t>(byRank.size() > 1 && most > 0 ? most : std::ranges::count_if(*this, test));
}

void StepTable::setNumbers(std::vector<std::int64_t> numbers)
{
    std::ranges::sort(numbers);
    numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
    clear();
    for (const std::int64_t number : numbers)
        push_back({.number = number});
}

} // namespace opscope
