// Tells the LMS that dynamic registration is over, so that it closes this page.

document.querySelector("#close").addEventListener("click", () => {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
});
