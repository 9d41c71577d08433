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
INSERT INTO "decisions" VALUES(1,'','setting','The deadline is 2026-12-01 23:59:59 Europe/Berlin. Late work loses 10% for each day begun.','instructor',NULL,'null','[]',1.79889995334528207779e+09);
INSERT INTO "decisions" VALUES(2,'student-03@example.edu','extension','','instructor',NULL,1796770799.999,'[]',1.79889996773056554798e+09);
INSERT INTO "decisions" VALUES(3,'student-05@example.edu','override','Shown in the lab','instructor','5','{"points": 10.0, "worth": 10.0}','[4]',1.79889997121209406849e+09);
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
INSERT INTO "results" VALUES(1,1,1.79889995852335715298e+09,'3223c80e3f50dc14 4405a9f278a3a2cf 10 [1, 2, 3, 4, 5, 6]','{"1": "passed", "2": "passed", "3": "passed", "4": "passed", "5": "passed", "6": "passed"}','[]','[]','{}','[{"part": 1, "status": "passed", "worth": 15.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 2, line 1\ndef estimateGaussian(X):\n    m, n = X.shape\n    mu = np.sum(X, axis=0) / m\n    sigma2 = np.sum((X - mu) ** 2, axis=0) / m\n    return mu, sigma2", "counted": null, "title": "Gaussian parameters"}, {"part": 2, "status": "passed", "worth": 15.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 3, line 1\ndef selectThreshold(yval, pval):\n    grid = np.linspace(1.01 * pval.min(), pval.max(), 1000)\n    flagged = pval < grid[:, None]\n    tp = (flagged * yval).sum(axis=1)\n    scores = 2 * tp / (flagged.sum(axis=1) + yval.sum())\n    best = np.argmax(scores)\n    return grid[best], scores[best]", "counted": null, "title": "Threshold"}, {"part": 3, "status": "passed", "worth": 20.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 4, line 1\ndef cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])", "counted": null, "title": "Cost"}, {"part": 4, "status": "passed", "worth": 30.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 4, line 1\ndef cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])", "counted": null, "title": "Gradient"}, {"part": 5, "status": "passed", "worth": 10.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 4, line 1\ndef cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])", "counted": null, "title": "Regularised cost"}, {"part": 6, "status": "passed", "worth": 10.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 4, line 1\ndef cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])", "counted": null, "title": "Regularised gradient"}]');
INSERT INTO "results" VALUES(2,3,1.79889995903553986554e+09,'3223c80e3f50dc14 4405a9f278a3a2cf 10 [1, 2, 3, 4, 5, 6]','{"1": "passed", "2": "passed", "3": "passed", "4": "passed", "5": "passed", "6": "passed"}','[]','[]','{}','[{"part": 1, "status": "passed", "worth": 15.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 2, line 1\ndef estimateGaussian(X):\n    m, n = X.shape\n    mu = np.sum(X, axis=0) / m\n    sigma2 = np.sum((X - mu) ** 2, axis=0) / m\n    return mu, sigma2", "counted": null, "title": "Gaussian parameters"}, {"part": 2, "status": "passed", "worth": 15.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 3, line 1\ndef selectThreshold(yval, pval):\n    grid = np.linspace(1.01 * pval.min(), pval.max(), 1000)\n    flagged = pval < grid[:, None]\n    tp = (flagged * yval).sum(axis=1)\n    scores = 2 * tp / (flagged.sum(axis=1) + yval.sum())\n    best = np.argmax(scores)\n    return grid[best], scores[best]", "counted": null, "title": "Threshold"}, {"part": 3, "status": "passed", "worth": 20.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 4, line 1\ndef cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])", "counted": null, "title": "Cost"}, {"part": 4, "status": "passed", "worth": 30.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 4, line 1\ndef cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])", "counted": null, "title": "Gradient"}, {"part": 5, "status": "passed", "worth": 10.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 4, line 1\ndef cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])", "counted": null, "title": "Regularised cost"}, {"part": 6, "status": "passed", "worth": 10.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 4, line 1\ndef cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])", "counted": null, "title": "Regularised gradient"}]');
INSERT INTO "results" VALUES(3,2,1.79889995903558063509e+09,'3223c80e3f50dc14 4405a9f278a3a2cf 10 [1, 2, 3, 4, 5, 6]','{"1": "passed", "2": "passed", "3": "not attempted", "4": "not attempted", "5": "not attempted", "6": "not attempted"}','[]','[]','{}','[{"part": 1, "status": "passed", "worth": 15.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 2, line 1\ndef estimateGaussian(X):\n    m, n = X.shape\n    mu = np.sum(X, axis=0) / m\n    sigma2 = np.sum((X - mu) ** 2, axis=0) / m\n    return mu, sigma2", "counted": null, "title": "Gaussian parameters"}, {"part": 2, "status": "passed", "worth": 15.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 3, line 1\ndef selectThreshold(yval, pval):\n    grid = np.linspace(1.01 * pval.min(), pval.max(), 1000)\n    flagged = pval < grid[:, None]\n    tp = (flagged * yval).sum(axis=1)\n    scores = 2 * tp / (flagged.sum(axis=1) + yval.sum())\n    best = np.argmax(scores)\n    return grid[best], scores[best]", "counted": null, "title": "Threshold"}, {"part": 3, "status": "not attempted", "worth": 20.0, "findings": [{"name": "undefined", "cause": "No function named cofiCostFunc is defined.", "hint": "The function must keep the name that the stub has, letter for letter.", "deeper": "Write out three tables with a row per movie and a column per user: the predictions, the errors, and the errors that R keeps. Find the first one that your function gets differently.", "named": true, "trace": "", "example": null, "where": "", "case": null, "status": "not attempted", "lines": []}], "notes": [], "code": "", "counted": null, "title": "Cost"}, {"part": 4, "status": "not attempted", "worth": 30.0, "findings": [{"name": "undefined", "cause": "No function named cofiCostFunc is defined.", "hint": "The function must keep the name that the stub has, letter for letter.", "deeper": "Write out three tables with a row per movie and a column per user: the predictions, the errors, and the errors that R keeps. Find the first one that your function gets differently.", "named": true, "trace": "", "example": null, "where": "", "case": null, "status": "not attempted", "lines": []}], "notes": [], "code": "", "counted": null, "title": "Gradient"}, {"part": 5, "status": "not attempted", "worth": 10.0, "findings": [{"name": "undefined", "cause": "No function named cofiCostFunc is defined.", "hint": "The function must keep the name that the stub has, letter for letter.", "deeper": "Write out three tables with a row per movie and a column per user: the predictions, the errors, and the errors that R keeps. Find the first one that your function gets differently.", "named": true, "trace": "", "example": null, "where": "", "case": null, "status": "not attempted", "lines": []}], "notes": [], "code": "", "counted": null, "title": "Regularised cost"}, {"part": 6, "status": "not attempted", "worth": 10.0, "findings": [{"name": "undefined", "cause": "No function named cofiCostFunc is defined.", "hint": "The function must keep the name that the stub has, letter for letter.", "deeper": "Write out three tables with a row per movie and a column per user: the predictions, the errors, and the errors that R keeps. Find the first one that your function gets differently.", "named": true, "trace": "", "example": null, "where": "", "case": null, "status": "not attempted", "lines": []}], "notes": [], "code": "", "counted": null, "title": "Regularised gradient"}]');
INSERT INTO "results" VALUES(4,4,1.7988999599470181465e+09,'3223c80e3f50dc14 4405a9f278a3a2cf 10 [1, 2, 3, 4, 5, 6]','{"1": "passed", "2": "passed", "3": "passed", "4": "passed", "5": "wrong", "6": "wrong"}','[]','[]','{}','[{"part": 1, "status": "passed", "worth": 15.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 2, line 1\ndef estimateGaussian(X):\n    m, n = X.shape\n    mu = np.sum(X, axis=0) / m\n    sigma2 = np.sum((X - mu) ** 2, axis=0) / m\n    return mu, sigma2", "counted": null, "title": "Gaussian parameters"}, {"part": 2, "status": "passed", "worth": 15.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 3, line 1\ndef selectThreshold(yval, pval):\n    grid = np.linspace(1.01 * pval.min(), pval.max(), 1000)\n    flagged = pval < grid[:, None]\n    tp = (flagged * yval).sum(axis=1)\n    scores = 2 * tp / (flagged.sum(axis=1) + yval.sum())\n    best = np.argmax(scores)\n    return grid[best], scores[best]", "counted": null, "title": "Threshold"}, {"part": 3, "status": "passed", "worth": 20.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 4, line 1\ndef cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    lambda_ = 0\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])", "counted": null, "title": "Cost"}, {"part": 4, "status": "passed", "worth": 30.0, "findings": [], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 4, line 1\ndef cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    lambda_ = 0\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])", "counted": null, "title": "Gradient"}, {"part": 5, "status": "wrong", "worth": 10.0, "findings": [{"name": "no-regularisation", "cause": "Regularisation is missing from the cost and the gradient: lambda_ makes no difference.", "hint": "The penalty is added on top of the unregularised result, in the cost and in both blocks of the gradient.", "deeper": "Call your function twice on one input, with \u03bb = 0 and \u03bb = 2. The two costs should differ by exactly the sum of the squares of all the parameters.", "named": true, "trace": "", "example": null, "where": "the cost", "case": null, "status": "wrong", "lines": [{"place": "cell 4", "number": 2, "text": "    lambda_ = 0", "remark": "This line replaces whatever `lambda_` held before.", "table": "J"}]}], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 4, line 1\ndef cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    lambda_ = 0\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])", "counted": null, "title": "Regularised cost"}, {"part": 6, "status": "wrong", "worth": 10.0, "findings": [{"name": "no-regularisation", "cause": "Regularisation is missing from the cost and the gradient: lambda_ makes no difference.", "hint": "The penalty is added on top of the unregularised result, in the cost and in both blocks of the gradient.", "deeper": "Call your function twice on one input, with \u03bb = 0 and \u03bb = 2. The two costs should differ by exactly the sum of the squares of all the parameters.", "named": true, "trace": "", "example": null, "where": "the cost", "case": null, "status": "wrong", "lines": [{"place": "cell 4", "number": 2, "text": "    lambda_ = 0", "remark": "This line replaces whatever `lambda_` held before.", "table": "X_grad"}]}], "notes": [], "code": "# cell 1, line 1\nimport numpy as np\n\n# cell 4, line 1\ndef cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    lambda_ = 0\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])", "counted": null, "title": "Regularised gradient"}]');
CREATE TABLE settings (
	name TEXT NOT NULL, 
	value JSON, 
	PRIMARY KEY (name)
);
INSERT INTO "settings" VALUES('seed','"2b810b6a40690a761a90b32976d5c116"');
INSERT INTO "settings" VALUES('deadline','{"at": 1796165999.999, "zone": "Europe/Berlin", "late_per_day": 10.0, "grace_days": 0}');
INSERT INTO "settings" VALUES('points','{"1": 15.0, "2": 15.0, "3": 20.0, "4": 30.0, "5": 10.0, "6": 10.0}');
INSERT INTO "settings" VALUES('seconds',10);
INSERT INTO "settings" VALUES('fetch_data','false');
INSERT INTO "settings" VALUES('exercise','null');
INSERT INTO "settings" VALUES('configs','{"/simulated/ex8/grader_config.json": {"points": {"1": 15.0, "2": 15.0, "3": 20.0, "4": 30.0, "5": 10.0, "6": 10.0}, "seconds": 10.0, "fetch_data": false}}');
INSERT INTO "settings" VALUES('revision','"0b64408d05e60b15"');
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
INSERT INTO "students" VALUES('student-01@example.edu','Student 01','student-01@example.edu','','Team 1.1',NULL,'1','cbf8fd9088b688d60c5d49431ac657be0d672dac43fc852acdb07d47e1abbe41',1);
INSERT INTO "students" VALUES('student-02@example.edu','Student 02','student-02@example.edu','','Team 11',NULL,'2','ce29e06e2377c928057a915bef07af8bf7d8a035e2695973c0a43a765821de02',1);
INSERT INTO "students" VALUES('student-03@example.edu','Student 03','student-03@example.edu','','Team 2',NULL,'3','284bb29dea8728202058b6c66e06ea7db57600c2a50a89cc1e537b079bb67d5f',1);
INSERT INTO "students" VALUES('student-04@example.edu','Student 04','student-04@example.edu','','Team 2',NULL,'4','56b71850a09e5a501847e0fe9a6270750d686b79b2944071adadb2d56c59b2a6',1);
INSERT INTO "students" VALUES('student-05@example.edu','Student 05','student-05@example.edu','','Team 3',NULL,'5','3ec68bb78e0306505fbed2cb81c58ba79f6dbba40fe82ebec1c4a0a7465d0708',1);
INSERT INTO "students" VALUES('student-06@example.edu','Student 06','student-06@example.edu','','Team 3',NULL,'6','724996011c35b369031cc13346532f9522affff1322710c6964d8c5e8e9b9f84',1);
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
INSERT INTO "submissions" VALUES(1,'7692f7ea9cd551ccb9bd35d8b62aa393ad11168cdb6fb83defb3af1d0430fc16','Team 1.1_4','moodle','4','Team 1.1','unknown','','moodle 4','f80b62fc64312492e58bfee6fd6115d43d618247b7983755e31ebb5c490f2cae','',1.79889995825480508801e+09);
INSERT INTO "submissions" VALUES(2,'3dbc38e6ca3f29e2d2cae056641bbf7323f9a778ab1541260a69077934d10170','Team 11_3','moodle','3','Team 11','unknown','','moodle 3','b9a8a41bc2c33e929fb0bbd00db151beec009c4c2fcc214ae750ba3a164a8cc9','',1.79889995825480508801e+09);
INSERT INTO "submissions" VALUES(3,'b3a442c1071ef332cf56ad8505b2490f752d68214561b0aeebc87554f0297c32','Team 2_2','moodle','2','Team 2','unknown','','moodle 2','f80b62fc64312492e58bfee6fd6115d43d618247b7983755e31ebb5c490f2cae','',1.79889995825480508801e+09);
INSERT INTO "submissions" VALUES(4,'7954ba3ffcd45657249f8a3b29ea3e6a4607d48b977e1bcf3aa294b4c192d3a1','Team 3_1','moodle','1','Team 3','unknown','','moodle 1','6ad2157b06cbda1ce18cd8879edd7b9dd3b51ba348cbc11cafd6409f79c7a03c','',1.79889995825480508801e+09);
CREATE TABLE works (
	submission INTEGER NOT NULL, 
	work TEXT NOT NULL, 
	PRIMARY KEY (submission), 
	FOREIGN KEY(submission) REFERENCES submissions (id)
);
INSERT INTO "works" VALUES(1,'{"notebooks":{"ex8.ipynb":[{"place":"cell 1","source":"import numpy as np","kind":"code","id":""},{"place":"cell 2","source":"def estimateGaussian(X):\n    m, n = X.shape\n    mu = np.sum(X, axis=0) / m\n    sigma2 = np.sum((X - mu) ** 2, axis=0) / m\n    return mu, sigma2","kind":"code","id":""},{"place":"cell 3","source":"def selectThreshold(yval, pval):\n    grid = np.linspace(1.01 * pval.min(), pval.max(), 1000)\n    flagged = pval < grid[:, None]\n    tp = (flagged * yval).sum(axis=1)\n    scores = 2 * tp / (flagged.sum(axis=1) + yval.sum())\n    best = np.argmax(scores)\n    return grid[best], scores[best]","kind":"code","id":""},{"place":"cell 4","source":"def cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])","kind":"code","id":""}]},"scripts":{},"problems":[],"extras":[],"answers":null}');
INSERT INTO "works" VALUES(2,'{"notebooks":{"ex8.ipynb":[{"place":"cell 1","source":"import numpy as np","kind":"code","id":""},{"place":"cell 2","source":"def estimateGaussian(X):\n    m, n = X.shape\n    mu = np.sum(X, axis=0) / m\n    sigma2 = np.sum((X - mu) ** 2, axis=0) / m\n    return mu, sigma2","kind":"code","id":""},{"place":"cell 3","source":"def selectThreshold(yval, pval):\n    grid = np.linspace(1.01 * pval.min(), pval.max(), 1000)\n    flagged = pval < grid[:, None]\n    tp = (flagged * yval).sum(axis=1)\n    scores = 2 * tp / (flagged.sum(axis=1) + yval.sum())\n    best = np.argmax(scores)\n    return grid[best], scores[best]","kind":"code","id":""}]},"scripts":{},"problems":[],"extras":[],"answers":null}');
INSERT INTO "works" VALUES(3,'{"notebooks":{"ex8.ipynb":[{"place":"cell 1","source":"import numpy as np","kind":"code","id":""},{"place":"cell 2","source":"def estimateGaussian(X):\n    m, n = X.shape\n    mu = np.sum(X, axis=0) / m\n    sigma2 = np.sum((X - mu) ** 2, axis=0) / m\n    return mu, sigma2","kind":"code","id":""},{"place":"cell 3","source":"def selectThreshold(yval, pval):\n    grid = np.linspace(1.01 * pval.min(), pval.max(), 1000)\n    flagged = pval < grid[:, None]\n    tp = (flagged * yval).sum(axis=1)\n    scores = 2 * tp / (flagged.sum(axis=1) + yval.sum())\n    best = np.argmax(scores)\n    return grid[best], scores[best]","kind":"code","id":""},{"place":"cell 4","source":"def cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])","kind":"code","id":""}]},"scripts":{},"problems":[],"extras":[],"answers":null}');
INSERT INTO "works" VALUES(4,'{"notebooks":{"ex8.ipynb":[{"place":"cell 1","source":"import numpy as np","kind":"code","id":""},{"place":"cell 2","source":"def estimateGaussian(X):\n    m, n = X.shape\n    mu = np.sum(X, axis=0) / m\n    sigma2 = np.sum((X - mu) ** 2, axis=0) / m\n    return mu, sigma2","kind":"code","id":""},{"place":"cell 3","source":"def selectThreshold(yval, pval):\n    grid = np.linspace(1.01 * pval.min(), pval.max(), 1000)\n    flagged = pval < grid[:, None]\n    tp = (flagged * yval).sum(axis=1)\n    scores = 2 * tp / (flagged.sum(axis=1) + yval.sum())\n    best = np.argmax(scores)\n    return grid[best], scores[best]","kind":"code","id":""},{"place":"cell 4","source":"def cofiCostFunc(params, Y, R, num_users, num_movies, num_features, lambda_=0.0):\n    lambda_ = 0\n    X = params[:num_movies * num_features].reshape(num_movies, num_features)\n    Theta = params[num_movies * num_features:].reshape(num_users, num_features)\n    E = (X @ Theta.T - Y) * R\n    J = np.sum(E ** 2) / 2 + lambda_ / 2 * (np.sum(X ** 2) + np.sum(Theta ** 2))\n    X_grad = E @ Theta + lambda_ * X\n    Theta_grad = E.T @ X + lambda_ * Theta\n    return J, np.concatenate([X_grad.ravel(), Theta_grad.ravel()])","kind":"code","id":""}]},"scripts":{},"problems":[],"extras":[],"answers":null}');
CREATE TABLE worksheet_times (
	student TEXT NOT NULL, 
	moodle_id TEXT NOT NULL, 
	time TEXT NOT NULL, 
	PRIMARY KEY (student, moodle_id, time)
);
INSERT INTO "worksheet_times" VALUES('student-01@example.edu','1','2026-11-30T13:55:00');
INSERT INTO "worksheet_times" VALUES('student-03@example.edu','3','2026-12-02T13:55:00');
INSERT INTO "worksheet_times" VALUES('student-06@example.edu','6','2026-11-30T13:55:00');
INSERT INTO "worksheet_times" VALUES('student-04@example.edu','4','2026-12-02T13:55:00');
INSERT INTO "worksheet_times" VALUES('student-02@example.edu','2','2026-11-30T13:55:00');
INSERT INTO "worksheet_times" VALUES('student-05@example.edu','5','2026-11-30T13:55:00');
INSERT INTO "worksheet_times" VALUES('student-01@example.edu','1','2026-11-30T14:10:00');
INSERT INTO "worksheet_times" VALUES('student-02@example.edu','2','2026-11-30T14:10:00');
CREATE INDEX ix_submissions_route_name ON submissions (route, name);
CREATE INDEX ix_results_submission ON results (submission);
COMMIT;
