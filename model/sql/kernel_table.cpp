// Defines the table `kernel`.

#include "costs/roofs.h"
#include "measures/kernels.h"
#include "passes/short_names.h"
#include "sql/listing.h"
#include "sql/schema.h"

namespace opscope {
namespace {

std::vector<SliceId> listKernels(const SqlSource& source)
{
    const Slices& slices = source.profile().slices;
    std::vector<SliceId> kernels;
    for (const SliceId slice : slices.ids()) {
        if (slices.kind[slice] == SliceKind::Accelerator)
            kernels.push_back(slice);
    }
    return kernels;
}

using Kernels = Listing<SliceId, listKernels>;

/// Returns the opener of a column of each kernel's share of its op's cost, which `figureOf` takes from the roofs.
template <class FigureOf>
ColumnOpener readKernelCosts(FigureOf figureOf)
{
    return [figureOf](const SqlSource& source) -> ColumnReader {
        const std::vector<SliceId>& kernels = rowsIn<SliceId, listKernels>(source);
        const CostIndex& costs = costsOf(*source.index);
        const Roofs roofs(source.profile(), costs, source.peaks);
        std::vector<double> figures(kernels.size(), NAN);
        for (const CostedId id : costs.slices.ids()) {
            source.progress.check();
            for (const CostIndex::KernelShare& share : costs.kernels[id]) {
                const auto row = std::lower_bound(kernels.begin(), kernels.end(), share.kernel);
                if (row != kernels.end() && *row == share.kernel)
                    figures[static_cast<std::size_t>(row - kernels.begin())] = figureOf(roofs, costs.slices[id], share);
            }
        }
        return [figures = std::move(figures)](std::size_t row) { return orNull(figures[row]); };
    };
}

ColumnReader readShortNames(const SqlSource& source)
{
    return readOnceEach(
        [&strings = source.profile().strings](std::size_t name) { return shortKernelName(strings[StringId(name)]); });
}

ColumnReader readKernelClasses(const SqlSource& source)
{
    // Telling a class takes several regexes, and depends only on the parts of this key.
    using Key = std::tuple<StringId, StringId, WorkKind>;
    return [&profile = source.profile(), known = std::map<Key, std::string_view>()](std::size_t id) mutable {
        const SliceId slice(id);
        const Slices& slices = profile.slices;
        std::string_view& name =
            known[{profile.kernelNameOf(slice), profile.ops[slices.op[slice]].type, slices.work[slice]}];
        if (name.empty())
            name = kernelClassOf(profile, slice);
        return name;
    };
}

ColumnOpener readDimensions(LaunchConfig::Dimensions LaunchConfig::*field)
{
    const auto configOf = [](const Profile& profile, SliceId slice) {
        return sqlId(profile.detailsOf(slice).launchConfig);
    };
    return lookedUp(Kernels::read(configOf), [field](const SqlSource& source) {
        return readOnceEach([field, &configs = source.profile().launchConfigs](std::size_t config) {
            return describeDimensions(configs[LaunchConfigId(config)].*field);
        });
    });
}

ColumnOpener readLaunchFigure(std::optional<std::int64_t> LaunchConfig::*field)
{
    return Kernels::read([field](const Profile& profile, SliceId slice) {
        const LaunchConfig* config = launchConfigOf(profile, slice);
        return config != nullptr ? orNull(config->*field) : SqlValue();
    });
}

} // namespace

SqlTable kernelTable()
{
    using enum SqlType;
    using Share = const CostIndex::KernelShare&;
    const ColumnOpener slices = Kernels::read(sqlId<SliceId>);
    const ColumnOpener names =
        Kernels::read([](const Profile& profile, SliceId slice) { return sqlId(profile.kernelNameOf(slice)); });
    const ColumnOpener delays =
        Kernels::read([](const Profile& profile, SliceId slice) { return orNull(launchDelayOf(profile, slice)); });
    const std::vector<SqlColumn> own{
        {"dur", Integer,
         "Its length, as in the kernels view. Unlike `slice.dur`, on a TPU that goes by the device's own clock and "
         "leaves out the ops inside a loop.",
         lookedUp(slices, sliceTable().find("self_dur")->open)},
        {"name", Text, "The kernel's name, as in the kernels view.", lookedUp(names, readStrings)},
        {"short_name", Text, "Its name without namespaces and template arguments.", lookedUp(names, readShortNames)},
        {"class", Text,
         "`matmul`, `convolution`, `attention`, `normalisation`, `elementwise`, `reduction`, `collective`, `copy` or "
         "`other`.",
         lookedUp(slices, readKernelClasses)},
        {"accelerator", Text, "The accelerator that it ran on, as in `gap`.",
         lookedUp(Kernels::read(
                      [](const Profile& profile, SliceId slice) { return sqlId(profile.deviceOf(slice).accelerator); }),
                  readStrings)},
        {"grid", Text, "Its blocks, as in `128x2x1`.", readDimensions(&LaunchConfig::grid)},
        {"block", Text, "The threads in each block.", readDimensions(&LaunchConfig::block)},
        {"registers", Integer, "The registers of each thread.", readLaunchFigure(&LaunchConfig::registersPerThread)},
        {"shared_memory_bytes", Integer, "The shared memory of each block.",
         readLaunchFigure(&LaunchConfig::sharedMemoryBytes)},
        {"occupancy", Real, "The share of the GPU's resident threads that it can fill, from 0 to 1.",
         Kernels::read([](const Profile& profile, SliceId slice) { return orNull(occupancyOf(profile, slice)); })},
        {"flops", Real, "Its share of its op's floating-point operations.",
         readKernelCosts([](const Roofs& roofs, const CostedSlice& costed, Share share) {
             return roofs.flopsOf(costed) * share.fraction;
         })},
        {"accessed_bytes", Real, "Its share of the least that its op must read and write. It is not measured traffic.",
         readKernelCosts([](const Roofs& roofs, const CostedSlice& costed, Share share) {
             return roofs.sumsOf(costed, share).accessedBytes();
         })},
        {"copied_bytes", Integer, "The bytes that a copy moved or filled.",
         Kernels::read([](const Profile& profile, SliceId slice) { return orNull(copiedBytesOf(profile, slice)); })},
        {"launch_delay_dur", Integer, "The time from the end of its launch to its start, or 0 if it started sooner.",
         lookedUp(delays, readLengths)},
    };
    return {"kernel", "Each kernel and copy on an accelerator, whatever the format of the file.", 2e5, Kernels::count,
            columnsOfSlices(slices,
                            {"ts", "track_id", "arg_set_id", "rank", "step", "device_name", "op", "scope", "line",
                             "launcher_id", "wall_dur", "input_shapes"},
                            own)};
}

} // namespace opscope
