#include "terminal/program.h"
#include "window/launch.h"

int main(int argc, char** argv)
{
    return opscope::runCommandLine(argc, argv, {opscope::runWindow, opscope::writePicture});
}
