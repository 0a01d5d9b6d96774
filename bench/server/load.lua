-- wrk's side of load.sh. Arguments: WORKLOAD EVENT SEATS.
-- Requests are made ahead of time, so that wrk works as hard for one workload as for another.

local headers = {
  ["Authorization"] = "Bearer " .. os.getenv("HOLDFAST_TOKEN"),
  ["Content-Type"] = "application/json",
}
local prepared, sent, confirms = {}, 0, {}

local workloads = {
  health = function() return wrk.format("GET", "/healthz") end,
  -- Two seats side by side, anywhere.
  rush = function(holds, buyer, seats)
    local seat = math.random(0, seats - 2)
    local body = string.format('{"buyer":"%d","seats":[%d,%d]}', buyer, seat, seat + 1)
    return wrk.format("POST", holds, headers, body)
  end,
  -- Holds that lapse at once, which keep the viewers' map changing.
  churn = function(holds, buyer, seats)
    local body = string.format('{"buyer":"%d","seats":[%d],"ttl_ms":1000}', buyer,
      math.random(0, seats - 1))
    return wrk.format("POST", holds, headers, body)
  end,
  -- A pool that does not run out.
  grants = function(holds, buyer)
    local body = string.format('{"buyer":"%d","pools":[{"area":0,"units":1}]}', buyer)
    return wrk.format("POST", holds, headers, body)
  end,
}
workloads.confirms = workloads.grants

function init(args)
  local holds = "/events/" .. args[2] .. "/holds"
  math.randomseed(1)
  for buyer = 1, 50000 do
    prepared[buyer] = workloads[args[1]](holds, buyer, tonumber(args[3]))
  end
  if args[1] == "confirms" then
    -- wrk reads answers only if this is defined.
    response = function(status, _, body)
      if status == 201 then
        local id = body:match('"id":"(%d+)"')
        confirms[#confirms + 1] =
          wrk.format("POST", holds .. "/" .. id .. "/confirm", headers, '{"payment":"' .. id .. '"}')
      end
    end
  end
end

function request()
  sent = sent + 1
  return table.remove(confirms) or prepared[sent % #prepared + 1]
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format("result %.0f %.2f %d %.3f %d\n", summary.requests * 1e6 / summary.duration,
    latency:percentile(99) / 1000, summary.requests - errors.status, summary.duration / 1e6,
    errors.connect + errors.read + errors.write))
end
