// Runs the program without its window. The model's tests use this build, so that they need no Qt widgets.

#include "base/errors.h"
#include "terminal/program.h"

int main(int argc, char** argv)
{
    const auto refuse = [](const auto&...) -> int { throw opscope::UsageError("this build has no window"); };
    return opscope::runCommandLine(argc, argv, {refuse, refuse});
}
