BEGIN TRANSACTION;
CREATE TABLE accounts (
	name TEXT NOT NULL, 
	password_hash TEXT NOT NULL, 
	PRIMARY KEY (name)
);
CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY);
INSERT INTO "alembic_version" VALUES('0002');
CREATE TABLE decisions (
	id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	made_by TEXT NOT NULL, 
	part TEXT, 
	value JSON, 
	seen JSON NOT NULL, 
	made_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "decisions" VALUES(1,'student-01','override','','instructor','q1','{"points": 4.0, "worth": 4}','[1]',1.79889971467700076103e+09);
INSERT INTO "decisions" VALUES(2,'student-02','override','Only the mean is missing','instructor','q1','{"points": 2.0, "worth": 4}','[2]',1.79889971581803083423e+09);
INSERT INTO "decisions" VALUES(3,'student-02','override','Only the mean is missing','instructor','2','{"points": 30.0, "worth": 60}','[2]',1.79889971581860351563e+09);
CREATE TABLE lti_classes (
	id TEXT NOT NULL, 
	details JSON NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE lti_logins (
	nonce TEXT NOT NULL, 
	state TEXT NOT NULL, 
	ends_at DOUBLE NOT NULL, 
	PRIMARY KEY (nonce)
);
CREATE TABLE lti_users (
	id TEXT NOT NULL, 
	student TEXT NOT NULL, 
	lti_class TEXT NOT NULL, 
	sending JSON NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (student)
);
CREATE TABLE results (
	id INTEGER NOT NULL, 
	submission INTEGER NOT NULL, 
	graded_at DOUBLE NOT NULL, 
	grader TEXT NOT NULL, 
	statuses JSON NOT NULL, 
	questions JSON NOT NULL, 
	notes JSON NOT NULL, 
	answers JSON NOT NULL, 
	verdicts JSON NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(submission) REFERENCES submissions (id)
);
INSERT INTO "results" VALUES(1,1,1.79889971318714690208e+09,'3223c80e3f50dc14 00a9104684b9ea11 10 [1, 2, 3]','{"1": "passed", "2": "passed", "3": "passed"}','[]','[]','{"q1": "A large step jumps over the lowest point."}','[{"part": 1, "status": "passed", "worth": 40, "findings": [], "notes": [], "code": "# cell 4, line 1\ndef computeCost(X, y, theta):\n    return sum((X @ theta - y) ** 2) / 2 / len(y)", "counted": null, "title": "Cost"}, {"part": 2, "status": "passed", "worth": 60, "findings": [], "notes": [], "code": "# cell 1, line 2\nfrom helpers import predict\n\n# cell 5, line 1\ndef computeGradient(X, y, theta):\n    return (predict(X, theta) - y) @ X / len(y)", "counted": null, "title": "Gradient"}, {"part": 3, "status": "passed", "worth": 10, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 6, line 1\ndef longestRow(X):\n    return np.argsort((X**2).sum(axis=1), kind=''stable'')[-1]", "counted": null, "title": "Longest row"}]');
INSERT INTO "results" VALUES(2,3,1.798899713488263607e+09,'3223c80e3f50dc14 00a9104684b9ea11 10 [1, 2, 3]','{"1": "passed", "2": "not attempted", "3": "not attempted"}','[]','[]','{"q1": "A large step jumps over the lowest point."}','[{"part": 1, "status": "passed", "worth": 40, "findings": [], "notes": [], "code": "# cell 4, line 1\ndef computeCost(X, y, theta):\n    return sum((X @ theta - y) ** 2) / 2 / len(y)", "counted": null, "title": "Cost"}, {"part": 2, "status": "not attempted", "worth": 60, "findings": [{"name": "undefined", "cause": "No function named computeGradient is defined.", "hint": "The function must keep the name that the stub has, letter for letter.", "deeper": "", "named": true, "trace": "", "example": null, "where": "", "case": null, "status": "not attempted", "lines": []}], "notes": [], "code": "", "counted": null, "title": "Gradient"}, {"part": 3, "status": "not attempted", "worth": 10, "findings": [{"name": "undefined", "cause": "No function named longestRow is defined.", "hint": "The function must keep the name that the stub has, letter for letter.", "deeper": "", "named": true, "trace": "", "example": null, "where": "", "case": null, "status": "not attempted", "lines": []}], "notes": [], "code": "", "counted": null, "title": "Longest row"}]');
INSERT INTO "results" VALUES(3,2,1.7988997134883110523e+09,'3223c80e3f50dc14 00a9104684b9ea11 10 [1, 2, 3]','{"1": "passed", "2": "wrong", "3": "wrong"}','[]','[]','{"q1": "A large step jumps over the lowest point."}','[{"part": 1, "status": "passed", "worth": 40, "findings": [], "notes": [], "code": "# cell 4, line 1\ndef computeCost(X, y, theta):\n    return sum((X @ theta - y) ** 2) / 2 / len(y)", "counted": null, "title": "Cost"}, {"part": 2, "status": "wrong", "worth": 60, "findings": [{"name": "not-averaged", "cause": "The sum is never divided by m.", "hint": "Try one feature first.", "deeper": "", "named": true, "trace": "", "example": {"call": "computeGradient(np.array([[1.0, 0.0], [1.0, 1.0], [1.0, 3.0]]), np.array([2.0, 1.0, 5.0]), np.array([1.0, 2.0]))", "inputs": [{"name": "X", "rows": [["1", "0"], ["1", "1"], ["1", "3"]], "marked": []}, {"name": "y", "rows": [["2", "1", "5"]], "marked": []}, {"name": "theta", "rows": [["1", "2"]], "marked": []}], "expected": [{"name": "slopes", "rows": [["1"], ["2.666667"]], "marked": []}], "got": [{"name": "slopes", "rows": [["3"], ["8"]], "marked": [[0, 0], [1, 0]]}], "remark": ""}, "where": "grad", "case": 0, "status": "wrong", "lines": [{"place": "cell 5", "number": 2, "text": "    return (predict(X, theta) - y) @ X", "remark": "The numbers go wrong on this line.", "table": ""}]}], "notes": [], "code": "# cell 1, line 2\nfrom helpers import predict\n\n# cell 5, line 1\ndef computeGradient(X, y, theta):\n    return (predict(X, theta) - y) @ X", "counted": null, "title": "Gradient"}, {"part": 3, "status": "wrong", "worth": 10, "findings": [{"name": "blank", "cause": "longestRow returns only zeros for row, as the stub does.", "hint": "If you have written it, run its cell again, and see that your results reach the names that it returns.", "deeper": "", "named": true, "trace": "", "example": null, "where": "row", "case": null, "status": "wrong", "lines": [{"place": "cell 6", "number": 2, "text": "    return np.argsort((X**2).sum(axis=1), kind=''stable'')[0]", "remark": "Something is missing from what this line computes.", "table": ""}]}], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 6, line 1\ndef longestRow(X):\n    return np.argsort((X**2).sum(axis=1), kind=''stable'')[0]", "counted": null, "title": "Longest row"}]');
CREATE TABLE settings (
	name TEXT NOT NULL, 
	value JSON, 
	PRIMARY KEY (name)
);
INSERT INTO "settings" VALUES('seed','"1b493d22302e24ae5fd78761bcc8768b"');
INSERT INTO "settings" VALUES('points','{"1": 40, "2": 60, "3": 10, "q1": 4}');
INSERT INTO "settings" VALUES('seconds',10);
INSERT INTO "settings" VALUES('fetch_data','false');
INSERT INTO "settings" VALUES('exercise','{"name": "week3", "folder": "/simulated/week3"}');
INSERT INTO "settings" VALUES('configs','{"the exercise''s": {"points": {"1": 40, "2": 60, "3": 10, "q1": 4}, "seconds": 10.0, "fetch_data": false}}');
INSERT INTO "settings" VALUES('revision','"cfd5288db063725e"');
CREATE TABLE sign_ins (
	token_hash TEXT NOT NULL, 
	role TEXT NOT NULL, 
	name TEXT NOT NULL, 
	ends_at DOUBLE NOT NULL, 
	PRIMARY KEY (token_hash)
);
CREATE TABLE students (
	id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	email TEXT NOT NULL, 
	other_id TEXT NOT NULL, 
	"group" TEXT NOT NULL, 
	canvas_id TEXT, 
	moodle_id TEXT, 
	token_hash TEXT, 
	enrolled BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (canvas_id), 
	UNIQUE (moodle_id), 
	UNIQUE (token_hash)
);
CREATE TABLE submissions (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	name TEXT NOT NULL, 
	route TEXT NOT NULL, 
	lms_id TEXT NOT NULL, 
	person TEXT NOT NULL, 
	handed_in TEXT NOT NULL, 
	section TEXT NOT NULL, 
	origin TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	several TEXT NOT NULL, 
	stored_at DOUBLE NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE ("key")
);
INSERT INTO "submissions" VALUES(1,'4b384e3f6fc8c6eb33d20411b5a783c47954875c23c3cbe15dd18cfb23cd50ef','student-01','file','','','','','/simulated/class/student-01.ipynb','c9d8efd10a6c6080b1d24fd73f76eef05b72b06342a6344f07e1ba73b889f93a','',1798899713.07269);
INSERT INTO "submissions" VALUES(2,'25cfcf9421d5ee4f2d34544689413c7071bb444dd45d10d614988b196287858f','student-02','file','','','','','/simulated/class/student-02.ipynb','57f5c1a9c366d484a4c4faf3342ffe973fc32a0fc619dd33327669c9c2aa4a51','',1798899713.07269);
INSERT INTO "submissions" VALUES(3,'2cb01d010108e3636ed5977d60fa23e66dd5dfe1eef4a44b7fb54cb9d5d37915','student-03','file','','','','','/simulated/class/student-03.ipynb','29cbc3d56107b7b2a0707483b0f2771c88dfa8620eeeda83f2a716502ed5cc70','',1798899713.07269);
CREATE TABLE works (
	submission INTEGER NOT NULL, 
	work TEXT NOT NULL, 
	PRIMARY KEY (submission), 
	FOREIGN KEY(submission) REFERENCES submissions (id)
);
INSERT INTO "works" VALUES(1,'{"notebooks":{"student-01.ipynb":[{"place":"cell 1","source":"import numpy as np\nfrom helpers import predict","kind":"code","id":""},{"place":"cell 2","source":"## Question q1: Step size","kind":"text","id":""},{"place":"cell 3","source":"A large step jumps over the lowest point.\n\n## Your marks","kind":"text","id":""},{"place":"cell 4","source":"def computeCost(X, y, theta):\n    return sum((X @ theta - y) ** 2) / 2 / len(y)","kind":"code","id":""},{"place":"cell 5","source":"def computeGradient(X, y, theta):\n    return (predict(X, theta) - y) @ X / len(y)","kind":"code","id":""},{"place":"cell 6","source":"def longestRow(X):\n    return np.argsort((X**2).sum(axis=1), kind=''stable'')[-1]","kind":"code","id":""}]},"scripts":{},"problems":[],"extras":[],"answers":null}');
INSERT INTO "works" VALUES(2,'{"notebooks":{"student-02.ipynb":[{"place":"cell 1","source":"import numpy as np\nfrom helpers import predict","kind":"code","id":""},{"place":"cell 2","source":"## Question q1: Step size","kind":"text","id":""},{"place":"cell 3","source":"A large step jumps over the lowest point.\n\n## Your marks","kind":"text","id":""},{"place":"cell 4","source":"def computeCost(X, y, theta):\n    return sum((X @ theta - y) ** 2) / 2 / len(y)","kind":"code","id":""},{"place":"cell 5","source":"def computeGradient(X, y, theta):\n    return (predict(X, theta) - y) @ X","kind":"code","id":""},{"place":"cell 6","source":"def longestRow(X):\n    return np.argsort((X**2).sum(axis=1), kind=''stable'')[0]","kind":"code","id":""}]},"scripts":{},"problems":[],"extras":[],"answers":null}');
INSERT INTO "works" VALUES(3,'{"notebooks":{"student-03.ipynb":[{"place":"cell 1","source":"import numpy as np\nfrom helpers import predict","kind":"code","id":""},{"place":"cell 2","source":"## Question q1: Step size","kind":"text","id":""},{"place":"cell 3","source":"A large step jumps over the lowest point.\n\n## Your marks","kind":"text","id":""},{"place":"cell 4","source":"def computeCost(X, y, theta):\n    return sum((X @ theta - y) ** 2) / 2 / len(y)","kind":"code","id":""}]},"scripts":{},"problems":[],"extras":[],"answers":null}');
CREATE TABLE worksheet_times (
	student TEXT NOT NULL, 
	moodle_id TEXT NOT NULL, 
	time TEXT NOT NULL, 
	PRIMARY KEY (student, moodle_id, time)
);
CREATE INDEX ix_submissions_route_name ON submissions (route, name);
CREATE INDEX ix_results_submission ON results (submission);
COMMIT;
