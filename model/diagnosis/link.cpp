#include "diagnosis/link.h"

#include "base/words.h"
#include "command/option_table.h"
#include "query/accounting.h"

namespace opscope {

Link Link::with(std::function<void(Options&)> setMore) const
{
    Link link = *this;
    link.setOptions = [first = setOptions, second = std::move(setMore)](Options& options) {
        first(options);
        second(options);
    };
    return link;
}

Link linkToOrder(const View& view, std::string_view key)
{
    return {&view, [orderBy = std::string(key)](Options& options) { options.orderBy = orderBy; }};
}

Link linkToRows(const View& view, Regexes names)
{
    return {&view, [names = std::move(names)](Options& options) { options.showNames = names; }};
}

Link linkToRanks(const View& view, const Profile& profile, RankId rank, RankId baseline)
{
    return linkToOrder(view, kWallChangeKey)
        .with([now = devicesOfRank(profile, rank), before = devicesOfRank(profile, baseline)](Options& options) {
            options.accountTypes = now;
            options.baselineAccountTypes = before;
        });
}

std::string commandOf(const Link& link)
{
    const Options defaults = defaultsOf(link.view);
    Options options = defaults;
    link.setOptions(options);
    // tfprof's default depth would cut off most rows that a filter names.
    if (options.showNames != defaults.showNames || options.startNames != defaults.startNames)
        options.maxDepth = Options::kAnyDepth;
    std::vector<std::string> words = wordsOf(options, link.view);
    words.emplace(words.begin(), link.view->name);
    return joinWords(words);
}

} // namespace opscope
