// Defines libFuzzer's entry points. One program serves all targets, and picks one by the name of the link that started
// it.

#include "targets.h"

#include <algorithm>
#include <cstdint>

namespace {

const opscope::fuzz::Target* chosen = nullptr;

} // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** argv)
{
    const std::string_view program = (*argv)[0];
    const auto all = opscope::fuzz::targets();
    const auto found =
        std::find_if(all.begin(), all.end(), [&](const auto& target) { return program.ends_with(target.name); });
    if (found == all.end())
        std::exit(2);
    chosen = &*found;
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    chosen->run({reinterpret_cast<const char*>(data), size});
    return 0;
}
