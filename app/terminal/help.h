#pragma once

#include <string>

namespace opscope {

std::string helpText();
std::string recordHelpText();
std::string shellHelpText();
std::string sqlHelpText();

} // namespace opscope
