-- SPDX-License-Identifier: GPL-2.0
--
-- Dissects what rxeplus adds to RoCEv2: the reliability header, SACKs, hellos
-- and CNPs. It stands in front of Wireshark's InfiniBand dissector, and passes
-- every packet on to it. The formats are in include/rxeplus/sr_wire.h.

local ROCE_PORT = 4791
local BTH_BYTES, ICRC_BYTES = 12, 4
local HEADER_BYTES, HELLO_BYTES, CNP_BYTES = 32, 24, 16
local LAST_RC_OPCODE, CNP, HELLO, SACK = 0x1f, 0x81, 0xc0, 0xc1
local FLAGS_BYTE, SEQUENCED, SACK_NOW = 8, 0x01, 0x02
local HELLO_VERSION, HELLO_ASKS, FEATURE_SR = 1, 0x01, 0x0001
local SACK_BITS, NO_ECHO = 64, 0xffffffff

local rxeplus = Proto("rxeplus", "rxeplus")

local fields = {
    kind = ProtoField.string("rxeplus.kind", "Kind"),

    sack_now = ProtoField.bool("rxeplus.sack_now", "Asks for a SACK now", 8, nil, SACK_NOW),
    seq = ProtoField.uint32("rxeplus.seq", "Sequence number"),
    time = ProtoField.uint32("rxeplus.time", "Time sent (ns)"),
    ack = ProtoField.uint32("rxeplus.ack", "First that has not arrived"),
    latest = ProtoField.uint16("rxeplus.latest", "Latest to arrive, low bits"),
    marks = ProtoField.uint16("rxeplus.marks", "Arrived marked"),
    sack = ProtoField.uint64("rxeplus.sack", "SACK bitmap", base.HEX),
    missing = ProtoField.uint32("rxeplus.missing", "Missing"),
    echo = ProtoField.uint32("rxeplus.echo", "Time echoed (ns)"),
    held = ProtoField.uint32("rxeplus.held", "Echo held for (ns)"),

    version = ProtoField.uint8("rxeplus.hello.version", "Version"),
    asks = ProtoField.bool("rxeplus.hello.asks", "Asks for a hello", 8, nil, HELLO_ASKS),
    sr = ProtoField.bool("rxeplus.hello.sr", "Offers selective repeat", 16, nil, FEATURE_SR),
    nonce = ProtoField.uint32("rxeplus.hello.nonce", "Nonce", base.HEX),
    nonce_echo = ProtoField.uint32("rxeplus.hello.nonce_echo", "Nonce echoed", base.HEX),
    start = ProtoField.uint32("rxeplus.hello.start", "First sequence number expected"),

    becn = ProtoField.bool("rxeplus.cnp.becn", "BECN", 8, nil, 0x40),
    qp = ProtoField.uint24("rxeplus.cnp.qp", "Queue pair to slow down"),
}
rxeplus.fields = fields

local too_short = ProtoExpert.new("rxeplus.too_short", "The packet is too short for its kind",
    expert.group.MALFORMED, expert.severity.ERROR)
local unknown_version = ProtoExpert.new("rxeplus.hello.unknown_version", "Unknown version",
    expert.group.UNDECODED, expert.severity.WARN)
rxeplus.experts = { too_short, unknown_version }

local udp_ports = DissectorTable.get("udp.port")
local infiniband = udp_ports:get_dissector(ROCE_PORT)

-- By arithmetic, since each version of Lua has other bit operations.
local function has_bit(value, mask)
    return value % (2 * mask) >= mask
end

-- The sequence numbers in the bitmap's reach, from the ACK on, that have not arrived.
local function missing_in(header)
    local ack, bitmap = header(8, 4):uint(), header(16, 8)
    local ahead = (header(12, 2):uint() - ack + 0x8000) % 0x10000 - 0x8000
    local missing = {}
    for back = math.min(ahead, SACK_BITS - 1), 0, -1 do
        if bitmap:bitfield(SACK_BITS - 1 - back, 1) == 0 then
            missing[#missing + 1] = (ack + ahead - back) % 0x100000000
        end
    end
    return missing
end

-- Each add_* fills the tree, and returns the text for the Info column.

local function add_feedback(tree, header)
    tree:add(fields.time, header(4, 4))
    tree:add(fields.ack, header(8, 4))
    tree:add(fields.latest, header(12, 2))
    tree:add(fields.marks, header(14, 2))

    local bitmap = tree:add(fields.sack, header(16, 8))
    -- An empty bitmap reports on nothing.
    local missing = header(16, 8):uint64() == UInt64(0) and {} or missing_in(header)
    for _, seq in ipairs(missing) do
        bitmap:add(fields.missing, header(16, 8), seq):set_generated()
    end

    if header(28, 4):uint() ~= NO_ECHO then
        tree:add(fields.echo, header(24, 4))
        tree:add(fields.held, header(28, 4))
    end
    return "Ack=" .. header(8, 4):uint() .. (#missing > 0 and " Missing=" .. #missing or "")
end

local function add_sequenced(tree, header, bth)
    tree:add(fields.sack_now, bth(FLAGS_BYTE, 1))
    tree:add(fields.seq, header(0, 4))
    return "Seq=" .. header(0, 4):uint() .. " " .. add_feedback(tree, header)
end

local function add_hello(tree, hello)
    local version = tree:add(fields.version, hello(0, 1))
    if hello(0, 1):uint() ~= HELLO_VERSION then
        version:add_proto_expert_info(unknown_version)
        return "Version=" .. hello(0, 1):uint()
    end
    tree:add(fields.asks, hello(1, 1))
    tree:add(fields.sr, hello(2, 2))
    tree:add(fields.nonce, hello(4, 4))
    tree:add(fields.nonce_echo, hello(8, 4))
    tree:add(fields.start, hello(12, 4))
    tree:add(fields.time, hello(16, 4))
    tree:add(fields.echo, hello(20, 4))
    return "Start=" .. hello(12, 4):uint() ..
        (has_bit(hello(1, 1):uint(), HELLO_ASKS) and " Asks" or "")
end

local function add_cnp(tree, _, bth)
    tree:add(fields.becn, bth(4, 1))
    tree:add(fields.qp, bth(5, 3))
    return ""
end

local sequenced = { name = "data", title = "Reliability header", bytes = HEADER_BYTES, add = add_sequenced }
local by_opcode = {
    [SACK] = { name = "sack", title = "SACK", bytes = HEADER_BYTES, add = add_feedback },
    [HELLO] = { name = "hello", title = "Hello", bytes = HELLO_BYTES, add = add_hello },
    [CNP] = { name = "cnp", title = "CNP", bytes = CNP_BYTES, add = add_cnp },
}

-- nil for a packet that is not ours, or whose end was not captured.
local function kind_of(tvb)
    if tvb:len() < BTH_BYTES or tvb:len() < tvb:reported_len() then
        return nil
    end
    local opcode = tvb(0, 1):uint()
    if opcode <= LAST_RC_OPCODE and has_bit(tvb(FLAGS_BYTE, 1):uint(), SEQUENCED) then
        return sequenced
    end
    return by_opcode[opcode]
end

-- InfiniBand would take the header for the end of the payload.
local function without_header(tvb)
    local icrc = tvb:len() - ICRC_BYTES
    local bytes = tvb:bytes(0, icrc - HEADER_BYTES) .. tvb:bytes(icrc, ICRC_BYTES)
    return bytes:tvb("Without the reliability header")
end

function rxeplus.dissector(tvb, pinfo, root)
    local kind = kind_of(tvb)
    local whole = kind and tvb:len() >= BTH_BYTES + kind.bytes + ICRC_BYTES

    -- It has reported a malformed packet itself by the time that it raises an error.
    pcall(infiniband.call, infiniband, whole and kind == sequenced and without_header(tvb) or tvb,
        pinfo, root)
    if not kind then
        return
    end
    if not whole then
        root:add(rxeplus, tvb()):add_proto_expert_info(too_short)
        return
    end

    local body = tvb(kind == sequenced and tvb:len() - ICRC_BYTES - kind.bytes or BTH_BYTES, kind.bytes)
    local tree = root:add(rxeplus, body):append_text(", " .. kind.title)
    tree:add(fields.kind, kind.name):set_generated()
    local info = kind.add(tree, body:tvb(), tvb)
    if kind == sequenced then
        pinfo.cols.info:append(" [" .. info .. "]")
    else
        pinfo.cols.info:set(string.format("%s QP=0x%06x %s", kind.title, tvb(5, 3):uint(), info))
    end
end

udp_ports:add(ROCE_PORT, rxeplus)
