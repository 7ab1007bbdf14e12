// The one palette of the window and the HTML report. A hue means the same wherever it is drawn.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace opscope {

enum class Hue : std::uint8_t {
    // These are the kinds of work that wall time is spent on, in the order of `Activity`.
    GpuCompute,
    Communication,
    Copy,
    Launching,
    HostCompute,
    Python,
    Input,
    Waiting,
    // These are the classes of the kernels that compute.
    Matmul,
    Convolution,
    Attention,
    Normalisation,
    Elementwise,
    Reduction,
    OtherKernel,
    /// Steps, modules and annotations give structure, and are no work themselves.
    Structure,
    Memory,
};

struct HueEntry {
    Hue hue;
    /// A class of kernel has the name that `kernelClassOf` gives it.
    std::string_view name;
    std::uint32_t rgb;
};

inline constexpr auto kHues = std::to_array<HueEntry>({
    {Hue::GpuCompute, "GPU compute", 0x2f5fd0},
    {Hue::Communication, "collective", 0xb5379a},
    {Hue::Copy, "copy", 0xe8a33d},
    {Hue::Launching, "launching", 0xb0a07e},
    {Hue::HostCompute, "CPU compute", 0x53739c},
    {Hue::Python, "Python", 0xb4552f},
    {Hue::Input, "input", 0x9aa82a},
    {Hue::Waiting, "waiting", 0xa3aab5},
    {Hue::Matmul, "matmul", 0x4d96ff},
    {Hue::Convolution, "convolution", 0x3cc4dc},
    {Hue::Attention, "attention", 0x7352e6},
    {Hue::Normalisation, "normalisation", 0x7cc466},
    {Hue::Elementwise, "elementwise", 0x17a897},
    {Hue::Reduction, "reduction", 0xea8fc0},
    {Hue::OtherKernel, "other", 0xa5aee6},
    {Hue::Structure, "scope", 0x687284},
    {Hue::Memory, "memory", 0x24758c},
});

constexpr const HueEntry& entryOf(Hue hue)
{
    return kHues[static_cast<std::size_t>(hue)];
}

/// Returns the hue of a class of kernel, such as `matmul`.
constexpr Hue hueOfKernelClass(std::string_view name)
{
    for (const HueEntry& entry : kHues) {
        if (entry.name == name)
            return entry.hue;
    }
    return Hue::OtherKernel;
}

/// Colours are given as `0xRRGGBB`. `contrastOf` returns the ratio that WCAG 2 defines, from 1 to 21.
double contrastOf(std::uint32_t a, std::uint32_t b);
/// Returns `base` with `amount` of `tint` mixed in, from 0 to 1.
std::uint32_t mixedRgb(std::uint32_t base, std::uint32_t tint, double amount);

inline constexpr double kLeastTextContrast = 4.5;

/// Returns `ink`, made darker or lighter if it has to be, so that text in it can be read on `background`.
std::uint32_t readableRgb(std::uint32_t ink, std::uint32_t background);
/// Returns the colour of a label on `fill`, which is white or nearly black.
std::uint32_t labelRgbOn(std::uint32_t fill);

} // namespace opscope
