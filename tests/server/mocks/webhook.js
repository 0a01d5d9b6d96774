import http from "node:http";

// A mail service on loopback. `answer` may leave a response hanging.
export async function mock(t, answer = (response) => response.end()) {
  const service = { requests: [], answer };
  const listener = http.createServer((request, response) => {
    let text = "";
    request.on("data", (piece) => (text += piece)).on("end", () => {
      const { headers, method, url } = request;
      const [key, at] = [headers["idempotency-key"], performance.now()];
      service.requests.push({ ...JSON.parse(text), text, headers, method, url, key, at, response });
      service.answer(response, service.requests.length);
    });
  });
  await new Promise((resolve) => listener.listen(0, "127.0.0.1", resolve));
  t.after(() => {
    listener.close();
    listener.closeAllConnections();
  });
  service.port = listener.address().port;
  service.args = ["--webhook", `http://127.0.0.1:${service.port}/notices`];
  service.env = { no_proxy: "*" };
  return service;
}
