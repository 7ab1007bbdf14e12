#include "readers/bytes/input_stream.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <new>

namespace opscope {
namespace {

constexpr std::size_t kReadBytes = std::size_t{256} << 10;

} // namespace

void InputStream::grow(std::size_t capacity)
{
    auto* grown = static_cast<char*>(std::realloc(m_buffer.get(), capacity));
    if (grown == nullptr)
        throw std::bad_alloc();
    static_cast<void>(m_buffer.release());
    m_buffer.reset(grown);
    m_capacity = capacity;
}

void InputStream::makeRoom(std::size_t wanted)
{
    if (m_first > 0) {
        std::memmove(m_buffer.get(), m_buffer.get() + m_first, m_last - m_first);
        m_last -= m_first;
        m_first = 0;
    }
    if (m_capacity - m_last < kReadBytes)
        grow(std::min(wanted, 2 * m_capacity) + 2 * kReadBytes);
}

std::string_view InputStream::peek(std::size_t count)
{
    while (m_last - m_first < count && !m_ended) {
        makeRoom(count);
        const std::size_t got = m_source->read(m_buffer.get() + m_last, kReadBytes);
        m_last += got;
        m_ended = got == 0;
    }
    return {m_buffer.get() + m_first, std::min(count, m_last - m_first)};
}

std::string_view InputStream::peekAt(std::int64_t offset, std::size_t count)
{
    const auto distance = static_cast<std::size_t>(offset - m_offset);
    const bool isAtHand =
        offset >= m_aheadOffset && static_cast<std::size_t>(offset - m_aheadOffset) + count <= m_ahead.size();
    if (isAtHand)
        return std::string_view(m_ahead).substr(static_cast<std::size_t>(offset - m_aheadOffset), count);
    if (distance + count > m_last - m_first && m_source->canReadAt()) {
        m_ahead.resize(kMostPeekedAt);
        m_ahead.resize(m_source->readAt(offset, m_ahead.data(), m_ahead.size()));
        m_aheadOffset = offset;
        return std::string_view(m_ahead).substr(0, count);
    }
    const std::string_view all = peek(distance + count);
    return all.substr(std::min(distance, all.size()));
}

void InputStream::skip(std::size_t count)
{
    m_first += count;
    m_offset += static_cast<std::int64_t>(count);
}

void InputStream::putBack(std::string_view bytes)
{
    if (bytes.size() > m_first) {
        const std::size_t waiting = m_last - m_first;
        if (m_capacity < bytes.size() + waiting)
            grow(bytes.size() + waiting);
        std::memmove(m_buffer.get() + bytes.size(), m_buffer.get() + m_first, waiting);
        m_first = bytes.size();
        m_last = m_first + waiting;
    }
    m_first -= bytes.size();
    std::copy(bytes.begin(), bytes.end(), m_buffer.get() + m_first);
    m_offset -= std::ssize(bytes);
}

void InputStream::skipTo(std::int64_t offset)
{
    while (m_offset < offset) {
        const std::size_t count = peek(std::min(kReadBytes, static_cast<std::size_t>(offset - m_offset))).size();
        if (count == 0)
            return;
        skip(count);
    }
}

void InputStream::skipToEnd()
{
    skipTo(std::numeric_limits<std::int64_t>::max());
}

std::size_t InputStream::read(char* into, std::size_t capacity)
{
    std::size_t got = std::min(capacity, m_last - m_first);
    std::copy_n(m_buffer.get() + m_first, got, into);
    m_first += got;
    while (got < capacity && !m_ended) {
        const std::size_t more = m_source->read(into + got, capacity - got);
        got += more;
        m_ended = more == 0;
    }
    m_offset += static_cast<std::int64_t>(got);
    return got;
}

} // namespace opscope
