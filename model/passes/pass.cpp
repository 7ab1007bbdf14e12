#include "passes/pass.h"

#include "base/parallel.h"

namespace opscope {
namespace {

bool mustFollow(const Pass& later, const Pass& earlier)
{
    return (earlier.writes & (later.reads | later.writes)) != 0 || (earlier.reads & later.writes) != 0;
}

} // namespace

void runPasses(const std::vector<Pass>& passes, std::size_t sliceCount, const Progress& progress)
{
    const CoreShare cores(sliceCount > chunkLength() ? coreCount() : 1);
    std::vector<std::shared_future<void>> endings;
    for (const Pass& pass : passes) {
        std::vector<std::shared_future<void>> awaited;
        for (std::size_t earlier = 0; earlier < endings.size(); ++earlier) {
            if (mustFollow(pass, passes[earlier]))
                awaited.push_back(endings[earlier]);
        }
        endings.emplace_back(inBackground([&pass, &progress, awaited = std::move(awaited)] {
            for (const std::shared_future<void>& ending : awaited)
                ending.get();
            progress.check();
            pass.run();
        }));
    }
    // No pass may still be running when a failure is passed on.
    for (const std::shared_future<void>& ending : endings)
        ending.wait();
    for (const std::shared_future<void>& ending : endings)
        ending.get();
}

} // namespace opscope
