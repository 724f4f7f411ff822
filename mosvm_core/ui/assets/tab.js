// sessionStorage belongs to one tab and outlives a reload, so the tab keeps its study where the address has none.
export default function ({ data: { token }, setStateValue }) {
  const kept = sessionStorage.getItem("mosvm-study");
  if (token) sessionStorage.setItem("mosvm-study", token);
  else if (kept) setStateValue("token", kept);
}
