#pragma once

#include "base/column.h"

#include <functional>
#include <future>
#include <memory>
#include <vector>

/// Shares work among the cores. No result may depend on how many there are, or on which of them ends first.
namespace opscope {

/// Returns how many cores the work on this thread may use. Outside any `CoreShare`, those are the cores that the
/// process may run on, or as many as the variable `OPSCOPE_THREADS` says.
std::size_t coreCount();

/// Sets `coreCount` on this thread while it lives. Work that is shared out passes a part of its cores to each worker,
/// so that work within that work does not start more threads than there are cores.
class CoreShare {
public:
    explicit CoreShare(std::size_t cores);
    CoreShare(const CoreShare&) = delete;
    CoreShare& operator=(const CoreShare&) = delete;
    ~CoreShare();

private:
    std::size_t m_former;
};

/// Returns the number of workers among which `forEachOnAllCores` shares out `count` calls.
std::size_t workerCountFor(std::size_t count);

/// Calls `work(position, worker)` for each position below `count`, on all cores. A worker has a number below
/// `workerCountFor(count)`, and takes one position at a time, in rising order. If calls throw, no further ones start,
/// and what the lowest position threw is passed on once those in progress have ended.
void forEachOnAllCores(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

/// Starts `work` on another thread. With one core, or if no thread can be had, it runs when its result is asked for.
template <class Work>
auto inBackground(Work work)
{
    const std::size_t cores = coreCount();
    const std::launch when = cores > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
    // Where no thread starts, libstdc++ runs a function that it has already moved from. A copyable one survives that.
    const auto run = [cores, shared = std::make_shared<Work>(std::move(work))] {
        const CoreShare share(cores);
        return (*shared)();
    };
    return std::async(when, run);
}

/// Returns the length of a chunk. Fewer rows than this are not worth a second thread.
std::uint32_t chunkLength();
/// Returns the cores that work on this many rows should use.
std::size_t coresWorthUsingFor(std::size_t rowCount);
/// Makes chunks as short as they can be, or usual again. It lets tests share out the work on small recordings.
void useShortestChunks(bool isUsed);

/// Cuts a range of rows into chunks that can be worked on side by side.
template <class IdType>
class Chunks {
public:
    explicit Chunks(IdRange<IdType> rows) : m_rows(rows), m_length(chunkLength()) {}

    std::size_t size() const { return m_rows.empty() ? 0 : (m_rows.last - 1) / m_length - m_rows.first / m_length + 1; }
    IdRange<IdType> operator[](std::size_t position) const
    {
        const std::size_t first = (m_rows.first / m_length + position) * m_length;
        return {static_cast<std::uint32_t>(std::max<std::size_t>(first, m_rows.first)),
                static_cast<std::uint32_t>(std::min<std::size_t>(first + m_length, m_rows.last))};
    }

private:
    IdRange<IdType> m_rows;
    std::size_t m_length;
};

/// Calls `work(row)` for each row, a chunk at a time on each core. Each chunk has its own copy of `work`, which may
/// remember what speeds up the next row.
template <class IdType, class Work>
void forEachRowOnAllCores(IdRange<IdType> rows, const Work& work)
{
    const Chunks chunks(rows);
    forEachOnAllCores(chunks.size(), [&](std::size_t position, std::size_t /*worker*/) {
        Work ofChunk = work;
        for (const IdType row : chunks[position])
            ofChunk(row);
    });
}

} // namespace opscope
