#include "passes/pass.h"

#include "base/parallel.h"

namespace opscope {
namespace {

bool mustFollow(const Pass& later, const Pass& earlier)
{
    return (earlier.writes & (later.reads | later.writes)) != 0 || (earlier.reads & later.writes) != 0;
}

struct Started {
    const Pass* pass = nullptr;
    std::shared_future<void> ending;
};

/// Waits for all of the passes, since none may still be running when a failure is passed on.
void finish(const std::vector<Started>& started)
{
    for (const Started& each : started)
        each.ending.wait();
    for (const Started& each : started)
        each.ending.get();
}

} // namespace

void runPasses(const std::vector<Pass>& passes, std::size_t sliceCount, const Progress& progress)
{
    const CoreShare cores(coresWorthUsingFor(sliceCount));
    std::vector<Started> started;
    for (const Pass& pass : passes) {
        // A pass that nothing can run beside needs no thread.
        if (pass.writes == part::kEverything) {
            finish(std::exchange(started, {}));
            progress.check();
            pass.run();
            continue;
        }
        std::vector<std::shared_future<void>> awaited;
        for (const Started& earlier : started) {
            if (mustFollow(pass, *earlier.pass))
                awaited.push_back(earlier.ending);
        }
        const auto run = [&pass, &progress, awaited] {
            for (const std::shared_future<void>& ending : awaited)
                ending.get();
            progress.check();
            pass.run();
        };
        started.push_back({&pass, inBackground(run)});
    }
    finish(started);
}

} // namespace opscope
