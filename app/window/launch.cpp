#include "window/launch.h"
namespace opscope {
int runWindow(const Command&)
{
    return 0;
}
void writePicture(const Question&, bool) {}
} // namespace opscope
