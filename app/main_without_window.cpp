// Starts the program in a build that has no window, and so needs no Qt.

#include "base/errors.h"
#include "terminal/program.h"

int main(int argc, char** argv)
{
    using namespace opscope;
    const auto refuseWindow = [](const Command&) -> int {
        throw UsageError(
            "this build has no window; `opscope advise FILE` prints the diagnosis, and --help lists the rest");
    };
    const auto refusePicture = [](const Question&, bool) {
        throw UsageError("this build has no window, which draws the png; -output html needs none");
    };
    return runCommandLine(argc, argv, {refuseWindow, refusePicture});
}
