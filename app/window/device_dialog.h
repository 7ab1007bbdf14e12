#pragma once

namespace opscope {

class MainWindow;

/// Gives the window's workspace the user's device table, or complains if that cannot be read.
void loadUserDevices(MainWindow& window);

/// Lets the user set the peaks of the open recording's GPU, and saves them in the user's device table.
void askForDevicePeaks(MainWindow& window);

} // namespace opscope
