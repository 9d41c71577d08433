// The LMS waits for this message before it goes on.
document.querySelector("#done").addEventListener("click", () => {
  (window.opener || window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
});
